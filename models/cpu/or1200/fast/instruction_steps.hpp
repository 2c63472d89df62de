// What instructions compute, as steps for the translator. It mirrors isa/semantics.hpp.
#pragma once

#include <vector>

#include "cpu/or1200/isa/semantics.hpp"
#include "cpu/translate/block.hpp"

namespace sealsim::or1200 {

/// For an instruction that works on registers alone, and is no l.nop. The step may point to `in`.
translate::Step computation_step(const Instruction& in, Registers& regs);

translate::Step access_step(const Instruction& in, Registers& regs,
                            const translate::Exit& unless_hit);

/// When l.bf or l.bnf is taken.
translate::Condition taken_condition(Op op, const Registers& regs);

/// Removes each write of CY or OV that another follows before anything can see it.
void drop_dead_flags(std::vector<translate::Step>& steps);

}  // namespace sealsim::or1200
