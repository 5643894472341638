# The DAG search by hill climbing instead of over orders.
base: dag
search: hill
