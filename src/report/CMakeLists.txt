rafter_library(report
  SOURCES
    chart.cpp
    labels.cpp
    svg/chart_drawing.cpp
    svg/drawing.cpp
    svg/label_layout.cpp
    svg/roofline_svg.cpp
    terminal/canvas.cpp
    terminal/profile_report.cpp
    terminal/profile_tables.cpp
    terminal/roofline_plot.cpp
    terminal/style.cpp
    terminal/table.cpp
    terminal/terminal_progress.cpp
    verdict.cpp
  PUBLIC rafter::model)
