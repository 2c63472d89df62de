// The graph that a config's links make, checked without building anything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sealsim/model_params.hpp"
#include "sealsim/registry.hpp"

namespace sealsim {

struct Component {
  std::string name;
  const Entry* entry = nullptr;
  std::unique_ptr<ModelParams> params;
};

class Topology final : public Wiring {
 public:
  /// Throws an InputError for a link that leads nowhere, a loop, or sharing with no arbiter.
  Topology(const std::vector<Component>& components, std::uint64_t clock_hertz);

  [[nodiscard]] std::uint64_t clock_hertz() const override { return clock_hertz_; }
  [[nodiscard]] std::uint64_t extent(const Link& link) const override;
  [[nodiscard]] std::vector<AddressRange> reaching(const std::string& component,
                                                   AddressRange range) const override;
  [[nodiscard]] std::vector<std::string> masters() const override;
  [[nodiscard]] std::map<std::string, const ModelParams*> components() const override;

  /// A master and all that its transfers can reach, each before those that it passes them on to.
  [[nodiscard]] std::vector<std::string> path_of(const std::string& master) const;
  /// The addresses at which a master finds memory.
  [[nodiscard]] std::vector<AddressRange> memory_of(const std::string& master) const;
  /// The components that are no master and that no link names.
  [[nodiscard]] std::vector<std::string> unused() const;

 private:
  struct Vertex {
    const ModelParams* params = nullptr;
    Roles roles;
    std::vector<const Link*> outputs;  ///< The memory links that are connected.
    std::vector<Window> windows;
    bool named = false;
  };

  void connect(Vertex& from, const Link& link);
  void visit(const std::string& name, std::vector<std::string>& trail);
  void check_sharing() const;

  std::uint64_t clock_hertz_;
  std::map<std::string, Vertex> vertices_;
  std::vector<std::string> order_;  ///< Each before those that it passes transfers on to.
};

}  // namespace sealsim
