// Built on a host for which there is no translator. The cores then interpret all code.
#include "cpu/translate/host_code.hpp"

namespace sealsim::translate {

std::unique_ptr<HostCode> HostCode::make(const CoreLayout& /*core*/,
                                         const RecentBlocks& /*recent*/) {
  return nullptr;
}

}  // namespace sealsim::translate
