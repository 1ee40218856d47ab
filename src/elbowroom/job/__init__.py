"""The job from end to end, shared by the stages and by `segment`."""
