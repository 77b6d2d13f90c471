/* The kernel library: open binaries, walk, edit, check and build kernels, and write them back.
 * Link with `pkg-config --libs cusass-lib`. cusass_base.h has the rules that all parts follow. */
#ifndef CUSASS_LIB_H
#define CUSASS_LIB_H

#include "cusass_analysis.h"
#include "cusass_assemble.h"
#include "cusass_base.h"
#include "cusass_builder.h"
#include "cusass_container.h"
#include "cusass_cubin.h"
#include "cusass_kernel.h"
#include "cusass_lines.h"
#include "cusass_listing.h"
#include "cusass_views.h"

#endif
