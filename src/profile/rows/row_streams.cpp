#include "profile/rows/row_streams.hpp"

#include "base/disjoint_sets.hpp"

namespace rafter::profile {
namespace {

struct Member {
  SiteId id = 0;
  const TraceSite* site = nullptr;
  const SiteTally* tally = nullptr;

  std::optional<int64_t> stride() const {
    return tally->steps > 1 && 2 * tally->regular_steps > tally->steps ? std::optional(tally->stride.value)
                                                                       : std::nullopt;
  }
  auto kind() const {
    return std::tuple(site->function, site->function->loop_of(site->instruction), stride(), site->loads,
                      site->stores, site->is_non_temporal, site->shape, site->bytes);
  }
  // All sites of a loop were last seen within an iteration of each other.
  uint64_t position() const { return stride() ? tally->latest_address : tally->lowest_address; }
};
using Group = std::vector<Member>;

int width_of(const TraceSite& site) {
  return site.bytes * (site.shape == TraceSite::Shape::masked ? site.lanes : 1);
}

bool continues(const Member& last, const Member& next) {
  if (last.kind() != next.kind()) return false;
  if (!next.stride()) return next.tally->lowest_address <= last.tally->highest_address;
  constexpr int64_t neighbour_bytes = 64;
  return static_cast<int64_t>(next.position() - last.position()) <=
         std::max(std::abs(*next.stride()), neighbour_bytes);
}

std::vector<Group> groups_of(const SiteTallies& tallies, const TraceSites& sites) {
  std::vector<Member> members;
  for (const auto& [id, tally] : tallies) {
    if (tally.highest_address > 0) members.push_back({id, &sites[id], &tally});
  }
  std::ranges::sort(members, {},
                    [](const Member& member) { return std::pair(member.kind(), member.position()); });
  std::vector<Group> groups;
  for (const Member& member : members) {
    if (groups.empty() || !continues(groups.back().back(), member)) groups.emplace_back();
    groups.back().push_back(member);
  }
  return groups;
}

// How many of the source's iterations one of the machine loop's holds, as far as this array shows.
int64_t unrolling_of(const Group& group) {
  const int64_t step = std::abs(*group.front().stride()), bytes = width_of(*group.front().site);
  if (step <= bytes) return 1;
  std::set<int64_t> places;
  for (const Member& member : group)
    places.insert(static_cast<int64_t>((member.position() - group.front().position()) % step));
  const int64_t count = std::ssize(places);
  if (count * bytes >= step) return step / bytes;
  const auto is_even = [&](int64_t place) { return place * count % step == 0; };
  return std::ranges::all_of(places, is_even) ? count : 1;
}

class StreamFinder {
 public:
  StreamFinder(double scale, const TrafficLog& log, RowMap& rows) : scale_(scale), log_(log), rows_(rows) {}

  Stream describe(const Group& group) const {
    SiteTally sum;
    for (const Member& member : group) sum.add(*member.tally);
    const TraceSite& site = *group.front().site;
    const Function& function = *site.function;
    const int loop = function.loop_of(site.instruction);
    const auto share = [&](double count) { return std::min(count / static_cast<double>(sum.accesses), 1.0); };
    Stream stream{.loop_address = loop == no_index
                                      ? function.address()
                                      : function.instructions_of(function.loops[loop].header).front().address,
                  .loads = site.loads,
                  .stores = site.stores,
                  .is_non_temporal = site.is_non_temporal,
                  .is_indexed = site.shape == TraceSite::Shape::indexed,
                  .access_bytes = width_of(site),
                  .accesses = static_cast<uint64_t>(static_cast<double>(sum.accesses) * scale_),
                  .first_address = sum.lowest_address,
                  .last_address = sum.highest_address,
                  .offset_bytes = static_cast<int64_t>(group.front().position()),
                  .split_share = static_cast<double>(sum.splits) /
                                 static_cast<double>(std::max<uint64_t>(sum.examined, 1)),
                  .conflict_share = share(conflicts_of(sum)),
                  .falsely_shared_share = share(static_cast<double>(sum.falsely_shared)),
                  .traffic = traffic_of(sum.crossings, log_.caches.size(), scale_),
                  .reuse = reuse_of(group, sum)};
    const InlineStack frames = user_frames(*function.module, function.instructions[site.instruction].address);
    if (!frames.empty()) stream.line = frames.back().line;
    if (const auto stride = group.front().stride()) {
      const int64_t unrolling = unrolling_of(group);
      stream.stride_bytes = *stride / unrolling;
      stream.run_accesses = sum.steps * unrolling / (sum.steps - sum.regular_steps + 1);
    } else if (site.shape == TraceSite::Shape::repeated) {
      stream.stride_bytes = site.bytes;
    }
    return stream;
  }

 private:
  // The lines that the level behind that cache served, of those that it was asked for.
  double lines_served(const SiteTally& sum, size_t cache) const {
    const auto missed = [&](size_t index) {
      return index < log_.caches.size()
                 ? static_cast<double>(sum.crossings[index].read + sum.crossings[index].guessed_read)
                 : 0;
    };
    return std::max(missed(cache) - missed(cache + 1), 0.0) / log_.caches.front().line_bytes;
  }

  double conflicts_of(const SiteTally& sum) const {
    double conflicts = 0;
    for (size_t cache = 0; cache < log_.caches.size(); ++cache) {
      const ReuseTally& reuse = sum.reuse[cache];
      if (reuse.fetches > 0)
        conflicts += lines_served(sum, cache) * static_cast<double>(reuse.conflicts) /
                     static_cast<double>(reuse.fetches);
    }
    return conflicts;
  }

  std::optional<Reuse> reuse_of(const Group& group, const SiteTally& sum) const {
    double lines = 0;
    for (size_t cache = 0; cache < log_.caches.size(); ++cache) lines += lines_served(sum, cache);
    size_t cache = log_.caches.size() - 1;
    constexpr double much = 0.3;
    while (cache > 0 && lines_served(sum, cache) < much * lines) --cache;
    const ReuseTally& tally = sum.reuse[cache];
    constexpr uint64_t fewest_reuses = 20;
    if (tally.reuses < fewest_reuses) return std::nullopt;
    const auto reuses = static_cast<double>(tally.reuses);
    const TraceSite& user = log_.sites[tally.last_user.value];
    const RowId row = rows_.rows_of(*user.function).row_of(user.instruction);
    return Reuse{.level = level_behind(cache, log_.caches.size()),
                 .share = reuses / static_cast<double>(tally.fetches),
                 .distance_bytes = static_cast<uint64_t>(std::exp(tally.log_distances / reuses)),
                 .loop_id = rows_.rows()[row].id,
                 .is_own = std::ranges::count(group, tally.last_user.value, &Member::id) != 0,
                 .was_store = user.stores};
  }

  double scale_;
  const TrafficLog& log_;
  RowMap& rows_;
};

// Until now each offset is the stream's latest address.
void number_arrays(std::vector<Stream>& streams) {
  DisjointSets arrays(streams.size());
  for (int one = 0; one < std::ssize(streams); ++one) {
    for (int other = 0; other < one; ++other) {
      const Stream &a = streams[one], &b = streams[other];
      if (a.loop_address == b.loop_address && a.stride_bytes && a.stride_bytes == b.stride_bytes &&
          a.first_address < b.last_address && b.first_address < a.last_address)
        arrays.join(one, other);
    }
  }
  std::map<int, int64_t> lowest;
  for (int index = 0; Stream & stream : streams) {
    stream.array = arrays.find(index++);
    int64_t& address = lowest.try_emplace(stream.array, stream.offset_bytes).first->second;
    address = std::min(address, stream.offset_bytes);
  }
  for (Stream& stream : streams) stream.offset_bytes -= lowest.at(stream.array);
}

}  // namespace

std::vector<Stream> find_streams(const SiteTallies& tallies, double scale, const TrafficLog& log,
                                 RowMap& rows) {
  const auto weight = [](const Group& group) {
    uint64_t bytes = 0;
    for (const Member& member : group) {
      bytes += member.tally->core_bytes;
      for (const cachesim::Crossing& crossing : member.tally->crossings)
        bytes += crossing.read + crossing.written;
    }
    return bytes;
  };
  std::vector<Group> groups = groups_of(tallies, log.sites);
  std::ranges::sort(groups, std::greater{}, weight);
  constexpr size_t most_streams = 32;
  std::vector<Stream> streams;
  for (const Group& group : groups) {
    if (streams.size() == most_streams || 500 * weight(group) < weight(groups.front())) break;
    streams.push_back(StreamFinder(scale, log, rows).describe(group));
  }
  number_arrays(streams);
  return streams;
}

}  // namespace rafter::profile
