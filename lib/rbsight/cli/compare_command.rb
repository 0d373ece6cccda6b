# frozen_string_literal: true

require_relative "checkout"
require_relative "comparing_command"
require_relative "trial"
require_relative "turns"

module Rbsight
  class CLI
    # rbsight compare
    class CompareCommand < ComparingCommand
      BANNER = <<~TEXT
        Usage: rbsight compare [options] 'BEFORE' 'AFTER'
               rbsight compare [options] --git REVISION -- COMMAND...

        Runs two commands in turns until it is clear which is faster, and says which methods account for it.

            rbsight compare 'ruby old.rb' 'ruby new.rb'
            rbsight compare --git main --fail-above 5% -- bundle exec rspec spec/slow_spec.rb
      TEXT
      # The flags of `rbsight record`, whose help describes them.
      RECORDING = { mode: ["-m", "--mode MODE"], measure: ["--measure WHAT"], interval: ["--interval TIME"],
                    calls: ["--calls"], native: ["--native"], every: ["--every N"], after: ["--after TIME"],
                    max_nodes: ["--max-nodes N"], c_calls: ["--no-c-calls"], signals: ["--no-signals"],
                    source: ["--no-source"], integrations: ["--no-integrations"] }.freeze
      INTERRUPTED = 130

      private

      def define_flags(parser)
        flag(parser, :git, "--git REVISION", "compare this revision with the working tree")
        flag(parser, :max_time, "--max-time TIME", "stop by then, clear or not (default: 60s)")
        flag(parser, :quiet, "-q", "--quiet", "show no progress")
        flag(parser, :arguments, "--arguments", "name each side by its whole command line")
        define_result_flags(parser)
        parser.separator("\nHow to record, as for `rbsight record`:")
        RECORDING.each { |key, definition| flag(parser, key, *definition) }
      end

      # After --git, the first word that is no flag starts the command, whose own flags follow it.
      def parse(parser, arguments)
        words = []
        rest = parser.order(arguments) { flags[:git] && words.empty? ? parser.terminate(_1) : words << _1 }
        words + rest
      end

      # Here --measure says what to record, unless that is calls.
      def by_calls? = Diff::Run.by_calls?(flags[:measure])
      def filters = by_calls? ? super : super.except(:measure)

      def call(words)
        check_commands(words)
        check_result_flags
        @max_seconds = Recording::Duration.within(:"--max-time", flags.fetch(:max_time, "60s"), "1ms", "24h").to_f
        @env = recording_env
        Progress.show(err) do |progress|
          progress.finish if flags[:quiet]
          comparison, outlook = flags[:git] ? against_revision(words, progress) : between_commands(words, progress)
          status = present(comparison, progress, outlook)
          outlook.interrupted ? INTERRUPTED : status
        end
      rescue Trial::Failed => e
        e.output.each_line(chomp: true) { err.puts Report::Terminal.safe(_1.gsub(/\e\[[\d;]*m/n, "").tr("\t", " ")) }
        raise
      end

      # A comparison shows no source.
      def recording_env
        options = flags.slice(*RECORDING.keys).except(:integrations)
        options = options.merge(measure: nil, calls: !options[:mode].to_s.b.casecmp?("trace")) if by_calls?
        env = Recording::Options.new(**options, source: false).to_env
        flags.key?(:integrations) ? env.merge("RBSIGHT_INTEGRATIONS" => "0") : env
      end

      def check_commands(words)
        if flags[:git]
          raise ArgumentError, "--git needs a command, as in: --git main -- ruby bench.rb" if words.join.b.strip.empty?
        elsif words.size != 2 || words.any? { _1.b.strip.empty? }
          raise ArgumentError, "compare needs two commands, each in quotes: 'ruby old.rb' 'ruby new.rb'"
        elsif words.all? { Recording::OutputPath.profile?(_1) }
          raise ArgumentError, "compare runs commands. For saved profiles: rbsight diff #{words.join(" ")}"
        end
      end

      def between_commands(lines, progress)
        take_turns(progress) do |side|
          line = side == :before ? lines.first : lines.last
          trial = Trial.new([line], name: "'#{Report::Terminal.safe(line)}'")
          Diff::Run.new(name_of(line) || side.name, trial.record(@env), **filters)
        end
      end

      # A result gets passed around, and a command's arguments and variables may hold secrets.
      def name_of(line)
        return Report::Terminal.safe(line) if flags[:arguments]

        name = CommandLine.without_arguments(line.b.shellsplit.drop_while { _1.match?(/\A\w+=/) })
        name unless name.empty?
      rescue ArgumentError
        nil
      end

      def against_revision(words, progress)
        name = Report::Terminal.safe(flags.fetch(:git))
        progress.step("Checking out #{name}")
        Checkout.open(flags.fetch(:git), words) do |checkout|
          old = Trial.new(words.map { checkout.moved(_1) }, name: "the command in #{name}", folder: checkout.folder,
                                                            env: checkout.env)
          current = Trial.new(words, name: "the command in the working tree")
          take_turns(progress) do |side|
            next Diff::Run.new(name, record_in(checkout, old), **filters) if side == :before

            Diff::Run.new("the working tree", current.record(@env), **filters)
          end
        end
      end

      def record_in(checkout, trial)
        checkout.restore(trial.record(@env))
      rescue Trial::Failed
        checkout.bring_new_code.empty? ? raise : retry
      end

      def take_turns(progress, &runner)
        progress.step("Warming up")
        compare = ->(before, after, look) { comparison_of(before, after, look:, elapsed: elapsed?(before[0].tables)) }
        Turns.new(runner:, compare:, max_seconds: @max_seconds, threshold: @threshold).run do |comparison|
          comparison.breakdown&.rows if comparison.inputs.before.one? # A mistyped --by need not wait for the end.
          progress.step(so_far(comparison))
        end
      end

      # A trace's own cost is in the time that it took, and a filter asks for a part of it.
      def elapsed?(tables) = filters.except(:hide_gems).empty? && tables.metric?("samples") && tables.measure == :wall

      def so_far(comparison)
        range = ", #{Diff::Summary.new(comparison).range}" if comparison.main.judge.repeated?
        "#{Report::Units.plural(comparison.inputs.before.size, "pair")}: " \
          "#{Diff::Wording.ratio(comparison.main.total)}#{range}"
      end
    end
  end
end
