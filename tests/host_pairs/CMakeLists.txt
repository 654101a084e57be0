hy_test(host_pairs SOURCES test_host_pairs.c reference.c systems.c LIBRARIES hy_md)
