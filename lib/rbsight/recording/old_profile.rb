# frozen_string_literal: true

require_relative "output_path"

module Rbsight
  module Recording
    # Keeps the profile that is about to be replaced as NAME.old, as perf keeps perf.data.old.
    module OldProfile
      class << self
        # Runs that fail in a row do not push out the last good profile: it moves on to NAME.older.
        def keep(path)
          return unless OutputPath.profile?(path)

          old = "#{path}.old"
          File.rename(old, "#{path}.older") if OutputPath.profile?(old) && failed?(path) && !failed?(old)
          copy(path, old)
        rescue SystemCallError => e
          raise Error, "cannot keep the earlier profile as #{old}: #{e.class.new.message.downcase}"
        end

        private

        # JRuby has no decoder.
        def failed?(path)
          RUBY_ENGINE == "ruby" && Native.decode(File.binread(path)).dig("meta", "outcome") == "failed"
        rescue FormatError, TypeError
          true
        end

        # Not a rename: the path may be a link, and the next profile takes its permissions from the file that is there.
        def copy(path, old)
          temporary = File.join(File.dirname(path), ".rbsight-#{Process.pid}.old")
          File.open(temporary, "wbx", File.stat(path).mode & 0o777) { IO.copy_stream(path, _1) }
          File.rename(temporary, old)
        ensure
          File.delete(temporary) if File.file?(temporary)
        end
      end
    end
  end
end
