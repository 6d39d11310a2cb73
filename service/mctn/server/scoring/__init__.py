"""What every scoring route shares: the models, the limits, the scheduler and their health."""
