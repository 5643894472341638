# A Dask cluster, with one run for each thread of its workers.
name: dask
address: null  # of the scheduler: tcp://HOST:PORT
wait: 600      # seconds to wait for the first worker
