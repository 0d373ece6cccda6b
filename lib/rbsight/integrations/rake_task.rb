# frozen_string_literal: true

require "rbconfig"

module Rbsight
  module Integrations
    # `rake "rbsight[TASK]"`. The task runs in a new Rake under `rbsight record`, which follows it into its children:
    # most test tasks start a Ruby of their own.
    module RakeTask
      extend ::Rake::DSL

      class << self
        def command(task, arguments)
          raise ArgumentError, 'name the task to profile, as in: rake "rbsight[test]"' unless task

          task = "#{task}[#{arguments.map { _1.gsub(",") { "\\," } }.join(",")}]" if arguments.any?
          [RbConfig.ruby, File.expand_path("../../../exe/rbsight", __dir__), "record", *flags, "--", *rake, task]
        end

        private

        def rake
          rakefile = ::Rake.application.rakefile
          own = File.basename($PROGRAM_NAME) == "rake"
          [RbConfig.ruby, own ? $PROGRAM_NAME : Gem.bin_path("rake", "rake"),
           *(["--rakefile", rakefile] unless rakefile.nil? || rakefile.casecmp?("Rakefile"))]
        end

        def flags
          [:output, *Recording::Options::DEFAULTS.keys].filter_map do |name|
            value = ENV.fetch(Recording::Options.variable(name), "")
            flag = name.name.tr("_", "-")
            default = Recording::Options::DEFAULTS[name]
            next if value.empty?
            next "--#{flag}=#{value}" unless [true, false].include?(default)

            "--#{"no-" if default}#{flag}" if Recording::Options::FLAG_WORDS[value] == !default
          end
        end
      end

      desc "Profile another task, with the options in RBSIGHT_MODE, RBSIGHT_OUTPUT and so on"
      task :rbsight, [:task] do |_, arguments|
        sh(*command(arguments[:task], arguments.extras), verbose: false) do |passed, status|
          exit(status.exitstatus || 1) unless passed
        end
      end
    end
  end
end
