"""Each step of the job, written once for `segment`, `init` and the stages."""
