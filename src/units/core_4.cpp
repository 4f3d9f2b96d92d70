// Written by tools/generate.R.
#include "units/eigen.h"
#include "core/detect/detector_fit.cpp"
#include "core/detect/panel_detector.cpp"
#include "core/detect/panel_sample.cpp"
#include "core/model/defaults.cpp"
