"""Many matches: schedules, the store, statistics, executors and the report.

`coordinator` plays a run into its `store`, through a `local` or a `cluster` executor.
`results` is the read-only way in, for whatever shows a run.
"""
