# frozen_string_literal: true

require "fileutils"
require "open3"
require "tmpdir"

module Rbsight
  class CLI
    # A Git revision in a folder beside the working tree, with the files that Git does not track.
    class Checkout
      # Too large to copy, and the same for any revision.
      INSTALLED = %r{(?:\A|/)(?:node_modules|vendor|vendor/bundle)\z}
      # These may lead into the working tree, as they do under `bundle exec`.
      PATH_VARIABLES = %w[BUNDLE_GEMFILE BUNDLE_LOCKFILE PATH PWD RUBYLIB RUBYOPT].freeze
      # Git sets these for its hooks. They would turn the new checkout's commands on the user's own index.
      GIT_ENV = { "GIT_DIR" => nil, "GIT_INDEX_FILE" => nil, "GIT_WORK_TREE" => nil }.freeze

      # `command` has the words of the command, as the files that it names are needed.
      def self.open(revision, command)
        checkout = new(revision)
        checkout.make(command)
        yield checkout
      ensure
        checkout&.remove
      end

      def initialize(revision)
        @root = "."
        @root = git("rev-parse", "--show-toplevel") { "--git needs a Git repository: #{_1}" }.chomp
        @commit = git("rev-parse", "--verify", "--quiet", "--end-of-options", "#{revision}^{commit}") do
          "Git knows no revision #{revision}#{". This clone is shallow, so it may have to be fetched" if shallow?}"
        end.chomp
        @changed = list("diff", "--name-only", "--no-renames", @commit, "--").map { File.join(@root, _1) }
      end

      # Beside the working tree, paths such as ../other_gem lead to the same place.
      def make(command)
        beside = File.dirname(@root)
        @path = File.realpath(Dir.mktmpdir("#{File.basename(@root)}-rbsight-", (beside if File.writable?(beside)))).b
        git("-c", "core.hooksPath=#{File::NULL}", "worktree", "add", "--quiet", "--detach", @path, @commit)
        FileUtils.mkdir_p(folder)
        untracked = list("ls-files", "--others", "--exclude-standard")
        @new_code, data = untracked.partition { _1.end_with?(".rb") }
        ignored = list("ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
        [*ignored, *submodules, *data, *named_in(command)].each { bring(_1.chomp("/")) }
      end

      def remove
        return unless @path

        FileUtils.rm_rf(@path)
        Open3.capture2e(GIT_ENV, "git", "-C", @root, "worktree", "remove", "--force", @path)
      end

      # What the current folder, a word of the command and the environment become in the checkout.
      def folder = moved(File.realpath(Dir.pwd))
      def moved(text) = text.b.gsub(%r{#{Regexp.escape(@root)}(?=[/:\s'"]|\z)}n) { @path }
      def env = ENV.slice(*PATH_VARIABLES).transform_values { moved(_1) }

      # Ruby files that are not yet added are likely to be part of the change, and may be loaded just for being there.
      # So they are brought only when the revision fails without them. Returns those that were missing.
      def bring_new_code = @new_code.select { bring(_1) }

      # A profile of the checkout, as if it had been recorded in the working tree.
      def restore(tables)
        stray = (tables.functions.filter_map(&:file).uniq.map(&:b) & @changed).first
        raise Error, "the revision's run loaded #{stray} from the working tree. Use relative paths." if stray

        functions = tables.functions.map do |function|
          function.dup.tap { |copy| %i[name file].each { copy[_1] &&= unmoved(copy[_1]) } }.freeze
        end
        tables.with(functions:)
      end

      private

      def unmoved(text) = text.b.gsub(@path) { @root }.force_encoding(Encoding::UTF_8).scrub
      def shallow? = git("rev-parse", "--is-shallow-repository").start_with?("true")
      def list(command, *arguments) = git(command, "-z", *arguments).split("\0")
      def submodules = list("ls-files", "--stage").filter_map { _1[/\A160000 .*?\t(.*)/m, 1] }

      def git(*arguments)
        output, errors, status = Open3.capture3(GIT_ENV, "git", "--no-optional-locks", "-C", @root, *arguments,
                                                binmode: true)
        return output if status.success?

        reason = errors.lines.last.to_s.strip.delete_prefix("fatal: ")
        raise Error, block_given? ? yield(reason) : "git failed: #{reason}"
      rescue Errno::ENOENT
        raise Error, "--git needs the git command"
      end

      # A benchmark is often newer than the revision.
      def named_in(command)
        words = command.flat_map { [_1.b, *_1.b.split(/[\s'"=<;]+/)] }.select { File.file?(_1) }
        paths = words.map { File.join(File.realpath(File.dirname(_1)).b, File.basename(_1)) }
        paths.select { _1.start_with?("#{@root}/") }.map { _1.delete_prefix("#{@root}/") }
      end

      # A copy, as Ruby follows a link to find what a file requires, and the command may write to it. Returns whether
      # the checkout lacked it. What cannot be read here, the command could not read either.
      def bring(name)
        from = File.join(@root, name)
        to = File.join(@path, name)
        return false if File.symlink?(to) || (File.exist?(to) && !(File.directory?(to) && Dir.empty?(to)))

        FileUtils.mkdir_p(File.dirname(to))
        linked = INSTALLED.match?(name) && !File.exist?(to) && Native.job_control?
        linked ? File.symlink(from, to) : FileUtils.copy_entry(from, to, true)
        true
      rescue Errno::EACCES, Errno::ENOENT, Errno::EEXIST, Errno::ENOTDIR, ArgumentError
        false
      end
    end
  end
end
