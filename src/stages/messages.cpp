#include "stages/messages.h"

#include <arrow/buffer.h>
#include <arrow/table.h>

#include "expr/wire.h"
#include "plan/files.h"

namespace shoal {
namespace {

enum class SourceKind : uint8_t { Frame, Files, Parcels };

void put_frame(WireWriter& writer, const Frame& frame) {
  writer.put(packed(frame)->ToString());
  writer.put(frame.keys());
}

Frame get_frame(WireReader& reader) {
  const Frame frame = unpacked(arrow::Buffer::FromString(reader.get_text()));
  return frame.grouped_by(reader.get_all(&WireReader::get_text));
}

void put_plan(WireWriter& writer, const Plan& plan, Order& order) {
  if (const auto* files = source_of<Files>(plan)) {
    const size_t number = std::ranges::find(order.scans, files->scan) - order.scans.begin();
    writer.put(SourceKind::Files);
    writer.put(number);
    if (number == order.scans.size()) writer.put(order.scans.emplace_back(files->scan)->encode());
    writer.put(files->names());
    writer.put(files->part);
  } else if (const auto* parcels = source_of<Parcels>(plan)) {
    writer.put(SourceKind::Parcels);
    writer.put(parcels->parcels.size());
    for (const Parcel& parcel : parcels->parcels) order.places.push_back(parcel.place);
    put_frame(writer, parcels->like);
  } else {
    writer.put(SourceKind::Frame);
    put_frame(writer, std::get<Frame>(plan.source));
  }
  writer.put(plan.steps);
}

// Takes parcels from the back of the order's places.
decltype(Plan::source) get_source(WireReader& reader, Order& order) {
  const auto kind = reader.get<SourceKind>();
  if (kind == SourceKind::Frame) return get_frame(reader);
  if (kind == SourceKind::Parcels) {
    std::vector<Parcel> parcels = reader.get_all([&](WireReader&) {
      Parcel parcel{order.places.at(order.places.size() - 1)};
      order.places.pop_back();
      return parcel;
    });
    return std::make_shared<const Parcels>(std::move(parcels), get_frame(reader));
  }
  const auto number = reader.get<size_t>();
  if (number == order.scans.size())
    order.scans.push_back(std::make_shared<io::Scan>(io::Scan::decode(reader.get_text())));
  auto files = std::make_shared<Files>(order.scans.at(number));
  files->columns = reader.get_all(&WireReader::get_text);
  files->part = reader.get<std::optional<io::Part>>();
  return files;
}

Plan get_plan(WireReader& reader, Order& order) {
  return {get_source(reader, order), reader.get_all(&WireReader::get_expr)};
}

}  // namespace

std::string encode(Order& order) {
  WireWriter writer;
  writer.put_object = [&](const Expr& table) { put_plan(writer, **object_of<PlanPtr>(table), order); };
  writer.put(std::string(SHOAL_VERSION));
  put_plan(writer, order.task.plan, order);
  writer.put(order.task.targets);
  writer.put(order.task.is_whole);
  writer.put(order.task.budget);
  writer.put(order.destination.has_value());
  if (order.destination) {
    const auto& [format, compression, delimiter, decimal, header] = order.destination->options;
    writer.put(order.destination->path);
    writer.put(format);
    writer.put(compression);
    writer.put(delimiter);
    writer.put(decimal);
    writer.put(header);
  }
  return writer.bytes();
}

Order decode_order(std::string_view bytes, Places places) {
  Order order{.task = {{Frame({}, 0)}}, .places = {places.rbegin(), places.rend()}};
  WireReader reader(bytes);
  reader.get_object = [&] { return std::any(share(get_plan(reader, order))); };
  if (const std::string version = reader.get_text(); version != SHOAL_VERSION)
    fail_data("A worker has Shoal {}, and the client has {}. Install the same version on all.", SHOAL_VERSION,
              version);
  order.task = {get_plan(reader, order), reader.get<size_t>(), reader.get<bool>(), reader.get<size_t>()};
  if (reader.get<bool>()) {
    order.destination = {reader.get_text(),
                         {reader.get_text(), reader.get_text(), reader.get<std::optional<char>>(),
                          reader.get<char>(), reader.get<bool>()}};
  }
  return order;
}

std::string encode(const Report& report) {
  WireWriter writer;
  writer.put(report.error.has_value());
  if (report.error) {
    writer.put(report.error->kind());
    writer.put(std::string(report.error->what()));
  }
  writer.put(report.is_revised);
  writer.put(report.scans);
  put_frame(writer, report.outcome.shape);
  writer.put(report.outcome.parcels.size());
  for (const auto& [target, parcel] : report.outcome.parcels) {
    writer.put(target);
    writer.put(parcel.rows);
    writer.put(parcel.bytes);
  }
  return writer.bytes();
}

Report decode_report(std::string_view bytes) {
  WireReader reader(bytes);
  Report report;
  if (reader.get<bool>()) report.error = Error{reader.get<Error::Kind>(), reader.get_text()};
  report.is_revised = reader.get<bool>();
  report.scans = reader.get_all(&WireReader::get_text);
  report.outcome.shape = get_frame(reader);
  report.outcome.parcels = reader.get_all([](WireReader& from) {
    return Outcome::Addressed{from.get<size_t>(), {nullptr, from.get<size_t>(), from.get<double>()}};
  });
  return report;
}

}  // namespace shoal
