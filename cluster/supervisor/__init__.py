"""The supervisor: a job on the head that watches the cluster and, on a cloud, its bill."""
