// Runs part of a test as a user's own sc_main.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <systemc>
#include <vector>

#include "support/process.hpp"

namespace sealsim::test {

inline std::vector<std::string> reported;

/// Runs `body` in a process of its own, as sc_main, and keeps sealsim's warnings in `reported`.
inline void as_sc_main(const std::function<void()>& body) {
  in_child([&] {
    sc_core::sc_report_handler::set_handler([](const auto& report, const auto& actions) {
      if (report.get_severity() >= sc_core::SC_ERROR) {
        sc_core::sc_report_handler::default_handler(report, actions);
      } else if (report.get_severity() == sc_core::SC_WARNING) {
        reported.emplace_back(report.get_msg());
      }
    });
    EXPECT_NO_THROW(body());
    return "";
  });
}

/// The least that a user can embed.
inline const std::string controller_alone = R"({"components": {
  "cpu": {"type": "tlm_input", "next": "secure"},
  "secure": {"type": "secure_memory", "scheme": "gcm", "next": "memory"},
  "memory": {"type": "tlm_output", "size": "1MiB"}}})";

}  // namespace sealsim::test
