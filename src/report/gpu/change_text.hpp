// What changed between two reports of `rafter gpu`.
#pragma once

#include "compare/gpu_comparison.hpp"
#include "report/document.hpp"

namespace rafter::report {

Document change_document(const compare::GpuComparison& comparison);

}  // namespace rafter::report
