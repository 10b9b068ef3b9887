# Joins the page's style sheets and scripts into a source file. Editing one of them configures the build again.
function(rafter_embed_assets target)
  foreach(name page.css tables.css plot.css details.css
               dom.js choice.js viewport.js scene.js plot_roofs.js plot_points.js plot.js table.js main.js)
    set(path ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/assets/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} content)
    string(REGEX REPLACE ".*\\." "" language ${name})
    string(APPEND joined_${language} "${content}")
  endforeach()
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/assets.cpp.in html_assets.cpp @ONLY)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/html_assets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/html_assets.cpp)
endfunction()
