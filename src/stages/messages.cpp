#include "stages/messages.h"

#include <arrow/buffer.h>
#include <arrow/table.h>

#include "expr/wire.h"
#include "plan/files.h"

namespace shoal {
namespace {

enum class SourceKind : uint8_t { Frame, Files, Parcels };

void put_frame(WireWriter& writer, const Frame& frame) {
  writer(packed(frame)->ToString());
  writer(frame.keys());
}

Frame get_frame(WireReader& reader) {
  const Frame frame = unpacked(arrow::Buffer::FromString(reader.next<std::string>()));
  return frame.grouped_by(reader.next<Names>());
}

void put_plan(WireWriter& writer, const Plan& plan, Order& order) {
  if (const auto* files = source_of<Files>(plan)) {
    const size_t number = std::ranges::find(order.scans, files->scan) - order.scans.begin();
    writer(SourceKind::Files);
    writer(number);
    if (number == order.scans.size()) writer(order.scans.emplace_back(files->scan)->encode());
    writer(files->names());
    writer(files->part);
  } else if (const auto* parcels = source_of<Parcels>(plan)) {
    writer(SourceKind::Parcels);
    writer(parcels->parcels.size());
    for (const Parcel& parcel : parcels->parcels) order.places.push_back(parcel.place);
    put_frame(writer, parcels->like);
  } else {
    writer(SourceKind::Frame);
    put_frame(writer, std::get<Frame>(plan.source));
  }
  writer(plan.steps.size());
  for (const Expr& step : plan.steps) writer.put_expr(step);
}

// Takes parcels from the back of the order's places.
decltype(Plan::source) get_source(WireReader& reader, Order& order) {
  const auto kind = reader.next<SourceKind>();
  if (kind == SourceKind::Frame) return get_frame(reader);
  if (kind == SourceKind::Parcels) {
    std::vector<Parcel> parcels;
    for (auto left = reader.next<size_t>(); left > 0; --left) {
      parcels.push_back({order.places.at(order.places.size() - 1)});
      order.places.pop_back();
    }
    return std::make_shared<const Parcels>(std::move(parcels), get_frame(reader));
  }
  const auto number = reader.next<size_t>();
  if (number == order.scans.size())
    order.scans.push_back(std::make_shared<io::Scan>(io::Scan::decode(reader.next<std::string>())));
  auto files = std::make_shared<Files>(order.scans.at(number));
  files->columns = reader.next<Names>();
  files->part = reader.next<std::optional<io::Part>>();
  return files;
}

Plan get_plan(WireReader& reader, Order& order) {
  Plan plan{get_source(reader, order)};
  for (auto left = reader.next<size_t>(); left > 0; --left) plan.steps.push_back(reader.get_expr());
  return plan;
}

}  // namespace

std::string encode(Order& order) {
  WireWriter writer;
  writer.put_object = [&](const Expr& table) { put_plan(writer, **object_of<PlanPtr>(table), order); };
  writer(std::string(SHOAL_VERSION));
  put_plan(writer, order.task.plan, order);
  writer(order.task.targets, order.task.is_whole, order.task.budget, order.destination.has_value());
  if (order.destination) {
    const auto& [format, compression, delimiter, decimal, header] = order.destination->options;
    writer(order.destination->path, format, compression, delimiter, decimal, header);
  }
  return writer.bytes;
}

Order decode_order(std::string_view bytes, Places places) {
  Order order{.task = {{Frame({}, 0)}}, .places = {places.rbegin(), places.rend()}};
  WireReader reader(bytes);
  reader.get_object = [&] { return std::any(share(get_plan(reader, order))); };
  if (const std::string version = reader.next<std::string>(); version != SHOAL_VERSION)
    fail_data("A worker has Shoal {}, and the client has {}. Install the same version on all.", SHOAL_VERSION,
              version);
  order.task = {get_plan(reader, order), reader.next<size_t>(), reader.next<bool>(), reader.next<size_t>()};
  if (reader.next<bool>()) {
    Destination& destination = order.destination.emplace();
    auto& [format, compression, delimiter, decimal, header] = destination.options;
    reader(destination.path, format, compression, delimiter, decimal, header);
  }
  return order;
}

std::string encode(const Report& report) {
  WireWriter writer;
  writer(report.error.has_value());
  if (report.error) {
    writer(report.error->kind());
    writer(std::string(report.error->what()));
  }
  writer(report.is_revised);
  writer(report.scans);
  put_frame(writer, report.outcome.shape);
  writer(report.outcome.parcels.size());
  for (const auto& [target, parcel] : report.outcome.parcels) writer(target, parcel.rows, parcel.bytes);
  return writer.bytes;
}

Report decode_report(std::string_view bytes) {
  WireReader reader(bytes);
  Report report;
  if (reader.next<bool>()) report.error = Error{reader.next<Error::Kind>(), reader.next<std::string>()};
  report.is_revised = reader.next<bool>();
  report.scans = reader.next<Names>();
  report.outcome.shape = get_frame(reader);
  report.outcome.parcels.resize(reader.next<size_t>());
  for (auto& [target, parcel] : report.outcome.parcels) reader(target, parcel.rows, parcel.bytes);
  return report;
}

}  // namespace shoal
