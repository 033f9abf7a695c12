# Reports carry Plotly.js inside them. It is taken from PyPI's plotly package, which pip has put in
# place already when it builds the Python package.
set(plotly_folder ${PROJECT_BINARY_DIR}/_deps/plotly)
if(NOT EXISTS "${TABMLP_PLOTLY_JS}")
  find_package(Python REQUIRED COMPONENTS Interpreter)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c "import plotly; print(plotly.__path__[0])"
    OUTPUT_VARIABLE installed_plotly OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT SKBUILD OR NOT installed_plotly)
    execute_process(
      COMMAND ${Python_EXECUTABLE} -m pip install --quiet --no-deps --no-compile --upgrade
              --root-user-action ignore --target ${plotly_folder} plotly==7.3.0)
    set(installed_plotly ${plotly_folder}/plotly)
  endif()
  set(TABMLP_PLOTLY_JS ${installed_plotly}/package_data/plotly.min.js
      CACHE FILEPATH "plotly.min.js, to embed in reports" FORCE)
endif()
if(NOT EXISTS "${TABMLP_PLOTLY_JS}")
  message(FATAL_ERROR "Plotly.js could not be fetched. Run: sudo apt-get install python3-pip, "
                      "or name a copy with -DTABMLP_PLOTLY_JS=/path/to/plotly.min.js")
endif()

set(report_folder ${PROJECT_SOURCE_DIR}/src/report)
set_source_files_properties(${report_folder}/page.cpp PROPERTIES
  COMPILE_DEFINITIONS "TABMLP_PLOTLY_JS=\"${TABMLP_PLOTLY_JS}\";TABMLP_REPORT_DIR=\"${report_folder}\""
  OBJECT_DEPENDS "${TABMLP_PLOTLY_JS};${report_folder}/page.js;${report_folder}/page.css")
