# frozen_string_literal: true

# `tag :linux` on the line before a test says what it needs. The portable build leaves every tagged test out.
module Tags
  KNOWN = {
    linux: "needs Linux",
    public_api: "is done by every other test on that build",
    signals: "needs samples between safepoints",
    calls_in_progress: "needs the calls that were in progress at the start",
    thread_states: "needs the kernel's view of a thread",
    real_frames: "needs the VM's own frames",
    gc_marks: "needs the GC's marks",
    usual_build: "needs the private VM headers",
    job_control: "needs signals passed on"
  }.freeze

  def tag(name)
    raise ArgumentError, "unknown tag #{name.inspect}" unless KNOWN.key?(name)

    @next_tag = name
  end

  # The tag of each test that has one.
  def tags = @tags ||= {}

  private

  def method_added(name)
    super
    tags[name] = @next_tag if @next_tag
    @next_tag = nil
  end
end
