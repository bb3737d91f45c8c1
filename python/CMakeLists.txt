# The package is put together in the build folder, from which it can be imported as it is.
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS cuprobe/*.py cuprobe/py.typed)
foreach(source ${sources})
  configure_file(${source} ${source} COPYONLY)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/src/run/pytorch_hook.py cuprobe/_hook.py COPYONLY)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/cuprobe DESTINATION lib/python3/dist-packages PATTERN __pycache__ EXCLUDE)
