# frozen_string_literal: true

# Ruby leaves C frames by a longjmp that ASan does not see, and the sampler copies whole machine stacks, so variables
# on the stack are not instrumented. The C tests cover those.
sanitizers = "-fsanitize=address,undefined -fno-sanitize-recover=all"
sanitized_tests = "test/{trace/{control,names,unwinding},memory/figures,sites/record,sample/{by_hand,label}," \
                  "counts/{code,unseen},native/frames,recording/checkpoints,attach/top,portable/public_api}_test.rb"

namespace :test do
  desc "Run tests of every recorder on an extension built with ASan and UBSan (needs GCC; TEST='files')"
  task :sanitizers do
    root = checkout_built_with("sanitizers", "--with-cflags=#{sanitizers} --param asan-stack=0 -g1",
                               "--with-dldflags=#{sanitizers}")
    abort "The build has no sanitizers" unless File.binread("#{root}/#{Extension.library}").match?(/__asan_report/n)
    reports = File.expand_path("#{root}/report")
    # Ruby frees nothing at exit, and handles its own faults.
    ENV.update("LD_PRELOAD" => `cc -print-file-name=libasan.so`.chomp, "UBSAN_OPTIONS" => "log_path=#{reports}",
               "ASAN_OPTIONS" => "detect_leaks=0:handle_segv=0:handle_sigbus=0:use_sigaltstack=0:log_path=#{reports}")
    minitest((ENV["TEST"]&.shellsplit || Dir[sanitized_tests]).map { File.join(root, _1) })
  ensure
    found = reports ? Dir["#{reports}.*"] : []
    abort found.first(3).map { File.read(_1) }.join if found.any?
  end

  desc "Build against VM headers with a wrong offset, and check that the extension falls back on the public API"
  task wrong_layout: :compile do
    headers = File.read("tmp/build/#{RUBY_VERSION}/Makefile")[/^INCFLAGS = .* -isystem (.*)/, 1]
    text = File.read("#{headers}/vm_core.h")
    text.sub!(/^typedef struct rb_control_frame_struct \{\n/) { "#{_1}    VALUE added;\n" } or abort "no frame struct"
    folder = File.expand_path("tmp/build/wrong-headers-#{RUBY_VERSION}")
    mkdir_p(folder, verbose: false)
    File.write("#{folder}/vm_core.h", text)
    root = checkout_built_with("wrong-layout", "--with-cflags=-iquote #{folder}")
    minitest([File.join(root, "test/ext/wrong_layout_check.rb")])
  end
end
