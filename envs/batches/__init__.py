"""Many tables at once: what lies under the environments, the arena and training."""
