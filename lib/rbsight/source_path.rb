# frozen_string_literal: true

module Rbsight
  # What a file's path says about it. It goes by the path alone, since a profile may come from another machine.
  module SourcePath
    GEM = %r{/gems/(?=[^/]+-(?:\d[^/]*|\h{12})/)|/specifications/(?=(?:default/)?[^/]+\.gemspec\z)}
    STANDARD_LIBRARY = %r{/lib(?:64)?/(?:[^/]+-linux-[^/]+/)?ruby/(?:(?:site|vendor)_ruby/)?(?:\d+\.\d+\.\d+[^/]*/)?}

    class << self
      def origin(file)
        return :core if file.nil? || file.start_with?("<internal:")
        return :gem if GEM.match?(file)

        STANDARD_LIBRARY.match?(file) ? :standard_library : :app
      end

      # Without the part that only says where the project or library is installed.
      def short(file)
        library = file.rpartition(GEM.match?(file) ? GEM : STANDARD_LIBRARY)
        library[1].empty? ? file.delete_prefix(working_folder) : library.last.delete_suffix(">")
      end

      private

      def working_folder
        "#{Dir.pwd.dup.force_encoding(Encoding::UTF_8).scrub}/"
      rescue SystemCallError
        ""
      end
    end
  end
  private_constant :SourcePath
end
