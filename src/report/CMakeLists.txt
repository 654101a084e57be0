hy_layer(report hy_formats OpenMP::OpenMP_C m)
target_sources(hy_report PRIVATE
  report.c document.c pool.c
  runs/checks.c runs/describe.c runs/files.c runs/find.c runs/read.c runs/samples.c runs/settling.c
  runs/summary.c
  sets/awh.c sets/exchange.c sets/lambda.c sets/mbar.c sets/umbrella.c sets/wham.c
  sets/windows.c
  output/csv.c output/html.c output/methods.c output/page.c output/plot.c)
