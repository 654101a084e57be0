hy_layer(report hy_formats)
target_sources(hy_report PRIVATE plot.c report.c summary.c)
