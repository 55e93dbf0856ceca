#pragma once

#include <CLI/App.hpp>

#include "cli/commands.hpp"

/// The kinds of option, and those that several commands have.
namespace tilewave::cli {

using Path = std::filesystem::path;

/// Passes the text on as it is, so that errors about it are in our own words.
CLI::Option* add_text(CLI::App& app, const std::string& name, const std::string& type,
                      const std::string& help, const std::function<void(const std::string&)>& take);
CLI::Option* add_path(CLI::App& app, const std::string& name, const std::string& type,
                      const std::string& help, Path& path);
CLI::Option* add_number(CLI::App& app, const std::string& name, const std::string& help,
                        const std::function<void(double)>& take);
CLI::Option* add_whole_number(CLI::App& app, const std::string& name, const std::string& help,
                              Index lowest, Index highest, const std::function<void(Index)>& take);

/// `take` gets the place of the choice. The first is the default.
CLI::Option* add_choice(CLI::App& app, const std::string& name, const std::string& help,
                        const std::vector<std::string>& choices,
                        const std::function<void(int)>& take);
/// For an enumeration whose values are in the order of the choices.
template <class Enum>
requires std::is_enum_v<Enum>
void add_choice(CLI::App& app, const std::string& name, const std::string& help,
                const std::vector<std::string>& choices, Enum& value) {
  add_choice(app, name, help, choices, [&value](int place) { value = static_cast<Enum>(place); });
}

/// What help shows of a parameter.
std::string type_of(const Parameter& parameter);
std::string help_of(const Parameter& parameter);
/// `take` gets the value once it has been checked. A switch is a flag that turns it over.
void add_parameter(CLI::App& app, const Parameter& parameter,
                   const std::function<void(const Argument&)>& take);
/// The fields must outlive the parsing.
void add_fields(CLI::App& app, const Fields<NucleiOptions>& fields, NucleiOptions& options);

void add_zarr_version(CLI::App& app, CommonOptions& common);
void add_mpp(CLI::App& app, std::optional<double>& mpp);
void add_scene_and_plane(CLI::App& app, OpenOptions& open);
/// What decides where a slide's work lies.
void add_survey(CLI::App& app, NucleiOptions& options);
/// How the work is cut up, and what a rank may use for it.
void add_division(CLI::App& app, CommonOptions& common);
void add_resources(CLI::App& app, CommonOptions& common);
/// Those two, and all else for a command that runs a workflow.
void add_common(CLI::App& app, CommonOptions& common);

void add_nuclei(CLI::App& app, NucleiCommand& command, Request& request);
void add_calibrate(CLI::App& app, CalibrateCommand& command, Request& request);
void add_apply(CLI::App& app, ApplyCommand& command, Request& request);
void add_lines(CLI::App& app, LinesCommand& command, Request& request);
void add_diffuse(CLI::App& app, ApplyCommand& command, Request& request);
void add_regions(CLI::App& app, RegionsCommand& command, Request& request);

}  // namespace tilewave::cli
