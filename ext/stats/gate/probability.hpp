// The critical values behind the gate's intervals. Each `tail` is the probability left out on one
// side, above 0 and at most 0.25.
#pragma once

#include <cstdint>

namespace latdb::stats {

// The value that a standard normal variable exceeds with probability `tail`.
double normal_critical(double tail);
// The same for Student's t with at least one degree of freedom, not necessarily whole.
double student_critical(double tail, double degrees);

// For B ~ Binomial(n, p), the greatest rank from 0 to n with P(B < rank) <= tail.
std::uint64_t binomial_critical(double tail, std::uint64_t n, double p);

// For Mann-Whitney's U of two groups that are not empty, the number of u with P(U <= u) <= tail
// under its exact distribution.
std::uint64_t mann_whitney_critical(double tail, std::uint64_t one_size, std::uint64_t other_size);

}  // namespace latdb::stats
