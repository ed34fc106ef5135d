# Installation, and the Debian package.
set(generated ${PROJECT_BINARY_DIR}/share)
add_custom_command(
    OUTPUT ${generated}/texup.1 ${generated}/texup ${generated}/_texup ${generated}/texup.fish
    COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
    COMMAND texup manual > ${generated}/texup.1
    COMMAND texup completion bash > ${generated}/texup
    COMMAND texup completion zsh > ${generated}/_texup
    COMMAND texup completion fish > ${generated}/texup.fish
    DEPENDS texup)
add_custom_target(texup_manual ALL DEPENDS ${generated}/texup.1)

install(TARGETS texup)
install(PROGRAMS tools/texup-make-lpips TYPE BIN)
install(FILES ${generated}/texup.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/texup DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${generated}/_texup DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${generated}/texup.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The texup maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Enlarges textures with a small neural network, and keeps their alpha, normals, tiling and format.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-venv)
include(CPack)
