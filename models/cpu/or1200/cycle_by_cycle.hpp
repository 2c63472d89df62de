#pragma once

#include "sealsim/observer.hpp"

namespace sealsim::or1200 {

/// With this among a run's observers, the core takes no short cut. Tests compare the two.
class CycleByCycle final : public Observer {};

}  // namespace sealsim::or1200
