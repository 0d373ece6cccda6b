# frozen_string_literal: true

require_relative "../recording/errors"
require_relative "../recording/old_profile"
require_relative "hook_classes"

module Rbsight
  module OnJRuby
    # Starts a trace on JRuby, which its Java side saves when the process ends. Options needs the C extension, so the
    # few variables that apply are read here.
    class WholeProcess
      MEASURES = %w[wall cpu user system bytes].freeze
      OLDEST = [9, 4].freeze
      NODES = (100..1_000_000_000)

      def initialize(env)
        @env = env
      end

      def start
        check_version
        settings = options.merge(destination, { "command" => command }).transform_values(&:to_s)
        entry = HookClasses.new(@env).load.declared_methods.find { _1.name == "start" }
        entry.invoke(nil, Object.new, Java::JavaUtil::HashMap.new(settings))
      rescue Java::JavaLang::ReflectiveOperationException, Java::JavaLang::LinkageError => e
        raise LoadError, (e.cause || e).message.to_s
      end

      private

      def variable(name) = @env["RBSIGHT_#{name}"].then { _1 unless _1.nil? || _1.empty? }

      def check_version
        return unless (JRUBY_VERSION.split(".").map(&:to_i) <=> OLDEST).to_i.negative?

        raise Error, "rbsight needs JRuby #{OLDEST.join(".")} or later"
      end

      def options
        raise Error, "`rbsight continuous` does not work on JRuby" if variable("SUPERVISOR") && !variable("SPOOL")

        mode = variable("MODE") || "trace"
        raise Error, "#{mode} mode does not work on JRuby. Trace mode does: add --mode trace." unless mode == "trace"
        raise Error, "--after does not work on JRuby" if variable("AFTER").to_f.positive?

        { "measure" => measure, "max_nodes" => max_nodes, "c_calls" => !%w[0 false].include?(variable("C_CALLS")) }
      end

      def measure
        name = variable("MEASURE") || "wall"
        MEASURES.include?(name) ? name : raise(Error, "JRuby cannot measure #{name}, only #{MEASURES.join(", ")}")
      end

      def max_nodes
        count = Integer(variable("MAX_NODES") || "4000000", 10, exception: false)
        return count if count && NODES.cover?(count)

        raise Error, "max_nodes must be a whole number from #{NODES.begin} to #{NODES.end}"
      end

      # Only the first process on its own writes to the output itself; any other adds its pid to the name.
      def destination
        output = File.expand_path(variable("OUTPUT") || "profile.rbsight")
        own = "#{output.delete_suffix(".rbsight")}.#{Process.pid}.rbsight"
        spool = variable("SPOOL")
        return { "output" => own, "spool" => spool, "collector" => Integer(variable("COLLECTOR").to_s) } if spool

        Recording::OutputPath.check(output)
        return { "output" => own } if variable("MAIN")&.split(":", 2)&.last == output

        Recording::OldProfile.keep(output)
        @env["RBSIGHT_MAIN"] = "#{Process.pid}:#{output}"
        { "output" => output, "main" => true }
      end

      def command
        words = ["jruby", $PROGRAM_NAME]
        words += ARGV if %w[1 true].include?(variable("ARGUMENTS"))
        words.map { _1.dup.force_encoding(Encoding::UTF_8).scrub }.join(" ")
      end
    end

    # Code that looks for Rbsight would go on to call an API that JRuby lacks.
    Object.send(:remove_const, :Rbsight)
    WholeProcess.new(ENV).start
  end
end
