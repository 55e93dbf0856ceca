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
void add_choice(CLI::App& app, const std::string& name, const std::string& help,
                const std::string& only);

void add_mpp(CLI::App& app, std::optional<double>& mpp);
/// What decides where a slide's work lies.
void add_survey(CLI::App& app, NucleiOptions& options);
/// How the work is cut up, and what a rank may use for it.
void add_division(CLI::App& app, CommonOptions& common);
void add_resources(CLI::App& app, CommonOptions& common);
/// Those two, and all else for a command that runs a workflow.
void add_common(CLI::App& app, CommonOptions& common);

}  // namespace tilewave::cli
