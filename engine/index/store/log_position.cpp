#include "engine/index/store/log_position.hpp"

#include <algorithm>

namespace troupe {

log_position::log_position(capnp::List<schema::TermStart>::Reader saved, std::int64_t max_seq_no)
    : max_seq_no(max_seq_no) {
  for (const auto start : saved)
    terms.push_back({start.getTerm(), start.getSeqNo()});
}

void log_position::advance(std::int64_t term, std::int64_t last_seq_no) {
  if (terms.empty() || terms.back().term != term)
    terms.push_back({term, max_seq_no + 1});
  max_seq_no = last_seq_no;
}

log_position log_position::at(std::int64_t seq_no) const {
  log_position earlier = *this;
  earlier.max_seq_no = seq_no;
  std::erase_if(earlier.terms, [seq_no](term_start start) { return start.seq_no > seq_no; });
  return earlier;
}

std::int64_t log_position::last_shared_with(const log_position& other) const {
  const auto parting = std::ranges::mismatch(terms, other.terms);
  return std::min(parting.in1 == terms.end() ? max_seq_no : parting.in1->seq_no - 1,
                  parting.in2 == other.terms.end() ? other.max_seq_no : parting.in2->seq_no - 1);
}

void log_position::save_terms(capnp::List<schema::TermStart>::Builder out) const {
  for (unsigned i = 0; i < out.size(); ++i) {
    out[i].setTerm(terms[i].term);
    out[i].setSeqNo(terms[i].seq_no);
  }
}

}  // namespace troupe
