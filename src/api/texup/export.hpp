#pragma once

// Marks what a shared library or a module offers. All else is hidden.
#ifdef _WIN32
#define TEXUP_EXPORT __declspec(dllexport)
#else
#define TEXUP_EXPORT __attribute__((visibility("default")))
#endif
