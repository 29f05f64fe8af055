#include "stages/part_files.h"

#include "core/errors.h"
#include "io/format.h"
#include "io/sink.h"

namespace shoal {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "part-";

// Such as ".csv.gz". A bare name gets the format's.
std::string extension_for(const fs::path& target, const std::string& format) {
  const bool is_compressed = io::compression_of_path(target.string()) != io::Compression::UNCOMPRESSED;
  if (io::chosen_format("", target.string()))
    return (is_compressed ? target.stem().extension().string() : "") + target.extension().string();
  return "." + (format.empty() ? "parquet" : format);
}

}  // namespace

PartFiles::PartFiles(const Destination& destination, size_t parts)
    : target_(destination.path),
      options_(destination.options),
      digits_(std::max<size_t>(5, fmt::formatted_size("{}", parts))) {
  if (target_.empty() || target_ == "-") fail_query("A cluster's workers write files, so this needs a path.");
  try {
    target_ = fs::weakly_canonical(fs::absolute(target_));
    if (!target_.has_filename()) target_ = target_.parent_path();
    extension_ = extension_for(target_, options_.format);
    refuse_other_contents();
    draft_ = io::draft_beside(target_);
    fs::create_directory(draft_);
    if (fs::exists(target_)) {
      const fs::perms own = fs::status(target_).permissions();
      // Only those who could read the old rows can reach the new ones.
      fs::perms closed = fs::perms::none;
      if ((own & fs::perms::group_read) == fs::perms::none) closed |= fs::perms::group_all;
      if ((own & fs::perms::others_read) == fs::perms::none) closed |= fs::perms::others_all;
      fs::permissions(draft_, closed, fs::perm_options::remove);
    }
  } catch (const fs::filesystem_error& error) {
    fail(error.code().message());
  }
}

PartFiles::~PartFiles() {
  std::error_code ignored;
  fs::remove_all(draft_, ignored);
}

Destination PartFiles::part(size_t number) const {
  return {(draft_ / fmt::format("{}{:0{}}{}", kPrefix, number, digits_, extension_)).string(), options_};
}

// Network file systems cannot swap two names in one step.
void PartFiles::commit() try {
  refuse_other_contents();
  const fs::path aside = draft_.string() + "-before";
  const bool replaces = fs::exists(target_);
  if (replaces) fs::rename(target_, aside);
  std::error_code error;
  fs::rename(draft_, target_, error);
  if (error && replaces) fs::rename(aside, target_);
  if (error) fail(error.message());
  draft_ = aside;
} catch (const fs::filesystem_error& error) {
  fail(error.code().message());
}

void PartFiles::refuse_other_contents() const {
  if (!fs::exists(target_) || fs::is_regular_file(target_)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(target_)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(io::kDraftPrefix)) continue;  // a draft of a worker that was lost
    const size_t end = name.find_first_not_of("0123456789", kPrefix.size());
    if (!entry.is_regular_file() || !name.starts_with(kPrefix) || end == kPrefix.size() ||
        name.find('.') != end)
      fail(fmt::format("It holds {:?}, which would be lost. Choose another path", name));
  }
}

void PartFiles::fail(const std::string& cause) const {
  fail_data("Cannot write {:?}: {}.", target_.string(), cause);
}

}  // namespace shoal
