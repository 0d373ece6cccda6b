# frozen_string_literal: true

require_relative "../recording/options"
require_relative "../report/view"
require_relative "report_command"
require_relative "comparing_command"

module Rbsight
  class CLI
    # A command's flags as its own parser has them, each with the values that it takes, if those are few.
    module FlagList
      Flag = Struct.new(:names, :argument, :help, :choices)

      class << self
        def of(command)
          switches = CLI.command_class(command).new($stdout, $stderr).option_parser.top.list.grep(OptionParser::Switch)
          choices = choices_of(command)
          switches.map do |switch|
            long = switch.long.flat_map { [_1.sub("[no-]", ""), _1.sub("[no-]", "no-")] }.uniq
            Flag.new(switch.short + long, switch.arg&.strip, switch.desc.join(" "),
                     choices.fetch(long.first, []).map(&:to_s))
          end
        end

        private

        def choices_of(command)
          case command
          when "record", "attach" then recording
          when "report" then reporting.merge("--format" => Report::FORMATS.keys.map { _1.name.tr("_", "-") })
          when "diff" then reporting.merge("--measure" => [:calls, *measures(:memory)])
          when "compare" then reporting.merge(recording, "--measure" => [:calls, *measures(:trace, :memory)])
          when "continuous" then { "--mode" => %w[sample memory], "--measure" => measures(:sample) }
          else of_its_own(command)
          end
        end

        def of_its_own(command)
          case command
          when "top" then { "--measure" => measures(:sample), "--sort" => Attach::TopTable::SORT_KEYS.keys }
          when "dump" then { "--format" => DumpCommand::FORMATS }
          when "ruby-prof" then { "--printer" => RubyProfCommand::PRINTERS, "--mode" => RubyProfCommand::MODES.keys,
                                  "--sort" => RubyProfCommand::ORDERS.keys }
          else {}
          end
        end

        def recording = { "--mode" => Recording::Options::MEASURES.keys, "--measure" => measures(:trace) }
        def measures(*modes) = Recording::Options::MEASURES.values_at(*modes).flatten.uniq

        def reporting
          { "--format" => ComparingCommand::FORMATS, "--measure" => measures(:memory),
            "--state" => Model::ContextFilter::STATES.keys, "--sort" => Report::View::SORT_KEYS.keys,
            "--by" => %w[route job test suite initializer thread process state class gem line] }
        end
      end
    end
  end
end
