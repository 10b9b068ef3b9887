// Peers are loaded at run time, so that none is needed to build.
#pragma once

#include <dlfcn.h>

#include <stdexcept>

namespace rafter::support {

template <class Function>
Function* function_in(void* library, const char* name) {
  void* address = dlsym(library, name);
  if (address == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(address);
}

}  // namespace rafter::support
