# frozen_string_literal: true

module Rack
  # Middleware that profiles each request, and writes reports that are named after its path.
  class RubyProf
    PRINTERS = { ::RubyProf::FlatPrinter => "flat.txt", ::RubyProf::GraphPrinter => "graph.txt",
                 ::RubyProf::GraphHtmlPrinter => "graph.html",
                 ::RubyProf::CallStackPrinter => "call_stack.html" }.freeze
    SKIPPED = [%r{\A/assets}, /\.(?:css|gif|jpe?g|js|png)\z/].freeze
    LONGEST_NAME = 200
    private_constant :PRINTERS, :SKIPPED, :LONGEST_NAME

    def initialize(app, settings = {}, **options)
      require "fileutils"
      @app = app
      @writing = Mutex.new
      configure(**settings, **options)
    end

    def call(env)
      path = path_of(env).b.force_encoding(Encoding::UTF_8).scrub("_")
      return @app.call(env) if @skip_paths.any? { _1.match?(path) } || @only_paths&.none? { _1.match?(path) }

      profile = ::RubyProf::Profile.new(**@recording, **threads, allow_exceptions: true)
      serve(env, profile) { write(profile, path, env) }
    end

    private

    def configure(path: nil, printers: nil, skip_paths: nil, only_paths: nil, merge_fibers: false,
                  ignore_existing_threads: false, request_thread_only: false, min_percent: 1, sort_method: :total_time,
                  **recording)
      ::RubyProf::Profile.new(**recording) # refuses a bad option at boot
      @folder = ::File.expand_path(path || temporary_folder)
      ::FileUtils.mkdir_p(@folder)
      @printers = printers || PRINTERS
      @skip_paths = skip_paths || SKIPPED
      @only_paths = only_paths
      @merge_fibers = merge_fibers
      @ignore_existing_threads = ignore_existing_threads
      @request_thread_only = request_thread_only
      @printing = { min_percent:, sort_method: }
      @recording = recording
    end

    def path_of(env)
      defined?(::Rack::Request) ? ::Rack::Request.new(env).path : "#{env["SCRIPT_NAME"]}#{env["PATH_INFO"]}"
    end

    def temporary_folder
      require "tmpdir"
      ::Dir.tmpdir
    end

    def threads
      { include_threads: ([::Thread.current] if @request_thread_only),
        exclude_threads: (::Thread.list - [::Thread.current] if @ignore_existing_threads) }.compact
    end

    # A request that cannot be profiled, as inside Rbsight.profile, is still served.
    def serve(env, profile)
      entered = false
      response = nil
      profile.profile do
        entered = true
        response = @app.call(env)
      end
      response
    rescue Rbsight::Error => e
      raise if entered

      complain(env, e)
      @app.call(env)
    ensure
      yield if entered
    end

    def write(profile, path, env)
      profile.merge! if @merge_fibers
      stem = path.delete_prefix("/").tr("/", "-").gsub(/[\p{Cc}\\:]/, "_").byteslice(0, LONGEST_NAME).to_s.scrub("")
      @writing.synchronize do
        @printers.each do |printer, name|
          print(printer, profile, "#{stem}-#{name.respond_to?(:call) ? name.call : name}")
        end
      end
    rescue SystemCallError => e
      complain(env, e)
    end

    def print(printer, profile, name)
      return printer.new(profile).print(path: @folder, profile: name, **@printing) if printer.needs_dir?

      ::File.open(::File.join(@folder, name), "wb") { printer.new(profile).print(_1, **@printing) }
    end

    def complain(env, error) = env.fetch("rack.errors", $stderr).puts("rbsight: no profile was saved: #{error.message}")
  end
end
