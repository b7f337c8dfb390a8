"""Many matches: plans, schedules, the store and its exports.

`coordinator` plays a run into its `store`. `results` is the read-only way in, for whatever shows a run.
"""
