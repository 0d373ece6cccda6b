# frozen_string_literal: true

module Rbsight
  module Recording
    # Loads the C extension. Each Ruby series has its own build, so a child on another Ruby never loads the wrong one.
    module Extension
      FEATURE = "rbsight/#{RUBY_VERSION[/\d+\.\d+/]}/rbsight".freeze

      class << self
        def load
          raise LoadError, "rbsight needs CRuby; on JRuby only rbsight/auto works" if RUBY_ENGINE == "jruby"
          raise LoadError, "rbsight needs CRuby, and this is #{RUBY_ENGINE}" unless RUBY_ENGINE == "ruby"

          root = [File.expand_path("../..", __dir__),
                  ENV.fetch("RBSIGHT_EXTENSION_ROOT", nil)].compact.find { built_in?(_1) }
          require(root ? File.join(root, FEATURE) : FEATURE)
        rescue LoadError => e
          raise unless e.path == FEATURE

          raise LoadError, "rbsight's C extension is not built for Ruby #{RUBY_VERSION}"
        end

        # RubyGems may keep the build away from lib/, where a child under Bundler would not find it.
        def root = $LOADED_FEATURES.grep(%r{/#{FEATURE}\.\w+\z}o).last&.sub(%r{/#{FEATURE}\.\w+\z}o, "")

        private

        def built_in?(root) = %w[so bundle].any? { File.file?(File.join(root, "#{FEATURE}.#{_1}")) }
      end
    end

    Extension.load
  end
end
