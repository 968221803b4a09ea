"""Times pcagrade beside other graders. Run it with `make bench`, on a machine that is otherwise idle."""
