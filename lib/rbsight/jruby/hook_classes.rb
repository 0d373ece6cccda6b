# frozen_string_literal: true

module Rbsight
  module OnJRuby
    # Compiles the Java files beside this one for the running JRuby, once for each user, and loads them.
    class HookClasses
      PACKAGE = "org.jruby.internal.rbsight"
      SOURCES = File.expand_path("../../../ext/jruby", __dir__)
      OLDEST_JAVA = 11
      WRITABLE_BY_OTHERS = 0o022
      STICKY = 0o1000

      def initialize(env)
        @env = env
        @sources = Dir.glob("*.java", base: SOURCES).sort.map { File.join(SOURCES, _1) }
      end

      # The class that starts a recording.
      def load
        java = ENV_JAVA["java.specification.version"]
        raise LoadError, "tracing JRuby needs Java #{OLDEST_JAVA} or later, not #{java}" if java.to_i < OLDEST_JAVA

        root = cache_root
        root ? load_from(cached_in(root)) : in_scratch_folder(ENV_JAVA["java.io.tmpdir"]) { load_from(compile(_1)) }
      end

      private

      # Nil unless nobody else can put code there.
      def cache_root
        base = [@env["XDG_CACHE_HOME"], @env["HOME"]&.+("/.cache")].find { _1&.start_with?("/") }
        return unless base

        root = File.join(base, "rbsight")
        [base, root].each { make_folder(_1) }
        root = File.realpath(root)
        root if own?(root) && File.writable?(root) && parents_of(root).all? { keeps_its_entries?(_1) }
      rescue SystemCallError
        nil
      end

      def make_folder(path)
        Dir.mkdir(path, 0o700) unless File.directory?(path)
      rescue Errno::EEXIST
        nil
      end

      def parents_of(path) = (1..path.count("/")).map { File.dirname(path, _1) }
      def own?(path) = File.lstat(path).then { _1.uid == Process.euid && _1.mode.nobits?(WRITABLE_BY_OTHERS) }

      def keeps_its_entries?(folder)
        stat = File.stat(folder)
        [0, Process.euid].include?(stat.uid) && (stat.mode.nobits?(WRITABLE_BY_OTHERS) || stat.mode.allbits?(STICKY))
      end

      # The folder appears whole, by a rename, however many processes start at once.
      def cached_in(root)
        folder = File.join(root, "jruby-#{fingerprint}")
        in_scratch_folder(root) { publish(compile(_1), folder) } unless File.directory?(folder)
        own?(folder) ? folder : raise(LoadError, "others can write to #{folder}; delete it")
      end

      def publish(built, folder)
        File.rename(built, folder)
      rescue SystemCallError
        raise unless File.directory?(folder)
      end

      def fingerprint
        parts = [JRUBY_VERSION, ENV_JAVA["java.specification.version"], *@sources.map { File.binread(_1) }]
        bytes = Java::JavaLang::String.new(parts.join).get_bytes("UTF-8")
        Java::JavaSecurity::MessageDigest.get_instance("SHA-256").digest(bytes).to_a.pack("c*").unpack1("H24").to_s
      end

      # Java makes the folder for its owner alone.
      def in_scratch_folder(parent)
        folder = Java::JavaNioFile::Files.create_temp_directory(Java::JavaIo::File.new(parent).to_path, "rbsight").to_s
        yield folder
      ensure
        if folder
          Dir.glob("**/*", base: folder).reverse_each { Java::JavaIo::File.new(folder, _1).delete }
          Java::JavaIo::File.new(folder).delete
        end
      end

      def compile(folder)
        messages = Java::JavaIo::ByteArrayOutputStream.new
        jar = Java::JavaIo::File.new(jruby.protection_domain.code_source.location.to_uri).path
        return folder if compiler.run(nil, messages, messages, "-proc:none", "-cp", jar, "-d", folder, *@sources).zero?

        raise LoadError, "the hook does not compile for JRuby #{JRUBY_VERSION}: #{messages.to_s[/^.*error.*$/]}"
      end

      def compiler
        found = begin
          Java::JavaxTools::ToolProvider.system_java_compiler
        rescue NameError
          nil
        end
        found or raise LoadError, "the first trace of JRuby needs a Java compiler, and #{ENV_JAVA["java.home"]} has " \
                                  "none. Install a JDK, and set JAVA_HOME to it."
      end

      # All of them now: the folder may go, and loading a class on a nearly full stack would break it for good.
      def load_from(folder)
        urls = Java::JavaNet::URL[1].new
        urls[0] = Java::JavaIo::File.new(folder).to_uri.to_url
        loader = Java::JavaNet::URLClassLoader.new(urls, jruby.class_loader)
        names = Dir.glob("**/*.class", base: folder).map { File.basename(_1, ".class") }
        missing = @sources.map { File.basename(_1, ".java") } - names
        raise LoadError, "#{folder} is damaged; delete it" if missing.any?

        names.to_h { [_1, Java::JavaLang::Class.for_name("#{PACKAGE}.#{_1}", true, loader)] }.fetch("Recording")
      end

      def jruby = Java::OrgJruby::Ruby.java_class
    end
  end
end
