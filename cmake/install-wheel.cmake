# The wheel: the engine lies beside the module, the command among the scripts, and Arrow stays in pyarrow.

install(TARGETS shoal _native DESTINATION shoal)
install(TARGETS shoal_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})

# The system's shared libraries go along, so that the wheel runs where they are not installed.
foreach(library TBB::tbb hwy::hwy hwy::hwy_contrib fmt::fmt)
  get_target_property(type ${library} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    install(FILES $<TARGET_FILE:${library}> DESTINATION shoal RENAME $<TARGET_SONAME_FILE_NAME:${library}>)
  endif()
endforeach()

# Makes a binary look for libraries in the two packages, under each of the given folders of packages.
function(load_from target)
  foreach(packages ${ARGN})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH
      $ORIGIN/${packages}/shoal $ORIGIN/${packages}/pyarrow)
  endforeach()
  # An RPATH, unlike a RUNPATH, also serves the libraries' own needs.
  target_link_options(${target} PRIVATE -Wl,--disable-new-dtags)
endfunction()

load_from(shoal ..)
load_from(_native ..)
# From bin/ to the packages: as a rule, on Fedora, and in Debian's /usr/local.
set(python python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
load_from(shoal_cli ../lib/${python}/site-packages ../lib64/${python}/site-packages ../lib/${python}/dist-packages)
