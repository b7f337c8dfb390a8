"""Many matches: plans, schedules, the store and its exports.

`coordinator` plays a `plan` into a `store`. `results` is the read-only way in, for whatever shows a run.
"""
