# frozen_string_literal: true

require_relative "body"
require_relative "gate"
require_relative "request_recording"

module Rbsight
  module Integrations
    # Profiles the requests that ask for it with a header. Whatever goes wrong is logged, and the request is served.
    class OnDemand
      HEADER = "HTTP_X_RBSIGHT"
      RESPONSE_HEADER = "x-rbsight-profile"
      # The rest of a recording's options are the app's to choose: they bound what a request can cost it.
      SETTINGS = %w[mode measure interval c_calls every].freeze
      MAX_SECONDS = 60

      def initialize(secret: nil, authorize: nil, folder: "tmp/rbsight", keep: 100, allow_jit_off: false)
        @gate = Gate.new(secret, authorize)
        @folder = RequestFolder.new(folder, keep)
        @allow_jit_off = allow_jit_off
        @lock = Thread::Mutex.new
      end

      def asked?(env)
        finish(@running, in_time: false) if @running&.seconds.to_f > MAX_SECONDS
        env.key?(HEADER) && @gate.admits?(env)
      rescue StandardError => e
        log(env["rack.errors"], "this request is not profiled, as authorize raised #{e.class}: #{e.message}")
        false
      end

      # The block gives the response, under a recording if one can be had.
      def serve(env, &)
        name = RequestFolder.new_name
        labels = Native.encode_labels({ RequestRecording::KEY => name })
        recording = start(name, env)
        Native.count_entry(labels)
        response = Rbsight.label(_ = labels, &)
        wrapped = Body.wrap(recording ? with_name(response, name) : response, labels) { finish(recording) }
      ensure
        # Middleware further out may lose the body, and then nobody closes it.
        wrapped ? env["rack.response_finished"]&.push(->(*) { finish(recording) }) : finish(recording)
      end

      private

      # The app's own headers may be frozen, or shared between requests.
      def with_name(response, name)
        return response unless response.is_a?(Array) && response.size == 3 && response[1].is_a?(Hash)

        [response[0], response[1].merge(RESPONSE_HEADER => "#{name}.rbsight"), response[2]]
      end

      def start(name, env)
        errors = env["rack.errors"]
        options = options_in(env[HEADER])
        @lock.synchronize do
          raise Error, "another request is being profiled" if @running
          raise Error, "a recording is running; there it has the label request=#{name}" if Rbsight.recording?

          @running = RequestRecording.new(name, options, ->(message) { log(errors, message) })
        end
      rescue StandardError => e
        log(errors, "this request is not profiled by itself: #{e.message}")
        nil
      end

      # From a header such as "trace" or "sample, interval=100us".
      def options_in(header)
        options = header.to_s.dup.force_encoding(Encoding::UTF_8).scrub[0, 200].to_s.split(/[\s,;]+/).to_h do |word|
          name, value = word.include?("=") ? word.split("=", 2) : ["mode", word]
          [Recording::Suggestion.pick("setting", name, SETTINGS).to_sym, value]
        end
        parsed = Recording::Options.new(**options)
        return options unless parsed.disables_jit? && Recording::Options.jit && !@allow_jit_off

        raise Error, "#{parsed.mode} mode would turn #{Recording::Options.jit} off until a restart; " \
                     "allow_jit_off: true permits it"
      end

      def finish(recording, in_time: true)
        return unless recording

        profile = @lock.synchronize do
          next unless recording == @running

          @running = nil
          recording.stop(in_time: in_time)
        end
        return unless profile

        path = @folder.save(profile, recording.name)
        recording.log("saved #{path}#{", cut short after #{MAX_SECONDS} s" unless in_time}")
      rescue StandardError => e
        recording&.log("the profile of this request was not saved: #{e.message}")
      end

      def log(errors, message)
        (errors || $stderr).puts("rbsight: #{message.scrub.gsub(/\p{Cc}+/, " ")}")
      rescue IOError, SystemCallError
        nil
      end
    end
  end
end
