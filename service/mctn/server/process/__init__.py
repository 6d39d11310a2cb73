"""Starting and stopping: the port, the workers, and the supervisor that keeps several alive."""
