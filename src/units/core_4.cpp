// Written by tools/generate.R.
#include "units/eigen.h"
#include "core/detect/panel_detector.cpp"
#include "core/linear/screening.cpp"
#include "core/model/defaults.cpp"
