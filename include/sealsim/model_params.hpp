// What a model says about itself before it is built, so that a config can be checked unbuilt.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sealsim/params.hpp"
#include "sealsim/program.hpp"
#include "sealsim/types.hpp"

namespace sealsim {

struct Roles {
  bool target = true;       ///< Answers transfers.
  bool master = false;      ///< Has a thread, Model::run, and its ports carry its own transfers.
  bool arbitrates = false;  ///< May be shared by several masters.
  bool memory = false;      ///< Stores what is written, so a program can be loaded into it.
  unsigned interrupt_lines = 0;  ///< The number of interrupt inputs.
};

/// Addresses at a model's input, and where they go.
struct Window {
  AddressRange range;
  std::string to{};    ///< The next component; empty if they are answered here.
  Address offset = 0;  ///< The address of `range.base` in that component.
};

class ModelParams;

/// Questions about the platform that a model is part of.
class Wiring {
 public:
  Wiring() = default;
  Wiring(const Wiring&) = delete;
  Wiring& operator=(const Wiring&) = delete;
  virtual ~Wiring() = default;

  [[nodiscard]] virtual std::uint64_t clock_hertz() const = 0;
  /// One past the highest address that the component behind a memory link answers.
  [[nodiscard]] virtual std::uint64_t extent(const Link& link) const = 0;
  /// The parts of a range of the program's addresses that reach `component`, in its own addresses.
  [[nodiscard]] virtual std::vector<AddressRange> reaching(const std::string& component,
                                                           AddressRange range) const = 0;
  /// The names of the components that start transfers, sorted.
  [[nodiscard]] virtual std::vector<std::string> masters() const = 0;
  /// The parameters of every component, by its name.
  [[nodiscard]] virtual std::map<std::string, const ModelParams*> components() const = 0;
};

/// What a model found when it looked at its place in the platform.
struct Review {
  /// A figure known without running. `sealsim check` prints it, and results hold it as a statistic.
  struct Fact {
    std::string name;
    double value = 0;
    std::string unit;
  };

  const std::string& component;
  const Wiring& wiring;
  const Program* program;  ///< Null if there is none.
  std::vector<std::string> warnings{};
  std::vector<Fact> facts{};
};

class ModelParams : public ParamSet {
 public:
  [[nodiscard]] virtual Roles roles() const { return {}; }
  /// By default every address passes unchanged to the first memory link, and a model with none
  /// answers 4 KiB. A master that is no target lists only memory inside itself.
  [[nodiscard]] virtual std::vector<Window> windows(const Wiring& wiring) const;
  /// The programs that the model runs, if it is a core.
  [[nodiscard]] virtual std::optional<GuestAbi> guest() const { return std::nullopt; }
  /// Rejects parameters that do not fit the wiring or the program, and adds warnings and facts.
  virtual void review(Review& /*review*/) const {}
};

/// Every port in a set of parameters, at any depth, connected or not.
std::vector<const Link*> links_of(const ParamSet& params);

}  // namespace sealsim
