# frozen_string_literal: true

require "rbsight"

# A profile of a small forking server, in any mode, whose figures follow from a seed.
class SeededProfile
  Native = Rbsight.const_get(:Native)
  MS = 1_000_000
  GEM = "/x/gems/rack-1.0/lib/rack.rb"
  APP = %w[Shop#list Shop#show Shop#имя Cart#sum].freeze
  LIBRARY = %w[Rack#call Rack#log Db#query].freeze
  WAITS = %w[Kernel#sleep Thread::Queue#pop Thread::Mutex#synchronize IO#read].freeze
  FUNCTIONS = [
    { name: "<main>", kind: "ruby", file: "/app/bin/server", line: 1 }, { name: "(GC marking)", kind: "vm" },
    { name: "<top (required)>", kind: "ruby", file: "/app/routes.rb", line: 1, last_line: 9 },
    *APP.map.with_index { |name, id| { name:, kind: "ruby", file: "/app/#{name[0, 4].downcase}.rb", line: id * 10 } },
    *LIBRARY.map.with_index { |name, id| { name:, kind: "ruby", file: GEM, line: id * 10 } },
    *[*WAITS, "Array#each", "Kernel#require"].map { { name: _1, kind: "c" } }
  ].freeze
  THREADS = %w[main pool pool].freeze
  ROUTES = ["GET /a", "GET /b", "POST /c", "", "(none)", '""'].freeze
  STATES = %w[running running running gc_mark gvl_wait cpu_wait blocked blocked].freeze

  # The mode "calls" is "sample" with --calls.
  def initialize(mode, seed)
    @counts = mode == "calls"
    @mode = @counts ? "sample" : mode
    @random = Random.new(seed)
    @ids = Hash.new { |all, table| all[table] = {} }
    @rows = Hash.new { |all, table| all[table] = [] }
  end

  def save(path)
    (THREADS.size * 2).times { |thread| 25.times.reduce(0) { |now, _| work(thread, now) } }
    meta = { "mode" => @mode, "measure" => { "memory" => "bytes", "sites" => "invalidations" }.fetch(@mode, "wall") }
    File.binwrite(path, Native.encode({ meta:, **places, **code, **facts }))
  end

  private

  def pick(list) = list.sample(random: @random)
  def upto(most) = @random.rand(1..most)
  def id(table, row) = @ids[table][row] ||= @ids[table].size
  def add(table, **row) = (@rows[table] << row).size - 1
  def function(name) = FUNCTIONS.index { _1[:name] == name }
  def columns(rows) = rows.first.keys.to_h { |key| [key.name, Native::Column.from(rows.map { _1[key] })] }
  def context(thread, labels, **rest) = id(:contexts, { thread:, labels:, **rest })

  def stack(names)
    names.reduce(-1) do |parent, name|
      first = FUNCTIONS[function(name)][:line]
      id(:stacks, { parent:, frame: id(:frames, { function: function(name), line: first ? first + upto(2) : 0 }) })
    end
  end

  def path(*leaves)
    return ["<main>", "Kernel#require", "<top (required)>", pick(APP), *leaves] if upto(8) == 1

    [pick(["<main>", "Rack#call"]), *Array.new(upto(3)) do
      pick([*APP, *APP.first(2), *LIBRARY, "Array#each"])
    end, *leaves]
  end

  # One request, perhaps with a job in it, or a while between two. Gives the time at which it ends.
  def work(thread, start)
    labels = upto(4) == 1 ? {} : { "route" => pick(ROUTES) }
    entry = @rows[:single_entries].size unless labels.empty?
    now = upto(4).times.reduce(start) { |at, _| measure(thread, labels, at, entry) }
    return now if labels.empty?

    job = upto(3) == 1 && labels.merge("job" => pick(%w[Mail Sync]))
    finish = job ? measure(thread, job, now, entry) : now
    enter(context(thread, labels), "route", start, finish - start)
    enter(context(thread, job), "job", now, finish - now) if job
    finish
  end

  def enter(context, key, start_ns, duration_ns)
    weight = @mode == "sample" ? pick([1, 1, 3]) : 1
    add(:entries, context:, key:, times: weight)
    add(:single_entries, context:, keys: 1, start_ns:, duration_ns:, weight:)
    add(:other_entries, context:, keys: 1, times: weight - 1, duration_ns: duration_ns * 2) if weight > 1
    times = upto(9)
    add(:events, context:, kind: "sql", name: pick(["SELECT 1", "SELECT 1", "UPDATE t"]), file: "/app/shop.rb",
                 line: upto(2), times:, duration_ns: times * (duration_ns / 20),
                 spans: Array.new(times) { [start_ns + (_1 * (duration_ns / 10)), duration_ns / 20] }.flatten)
  end

  def measure(thread, labels, now, entry)
    time = MS + upto(40 * MS)
    place = { stack: stack(path), context: context(thread, labels) }
    count(thread, labels) if @counts
    case @mode
    when "sample" then sample(thread, labels, now, time, entry)
    when "trace" then add(:measurements, **place, time:, calls: upto(999), wait: pick([0, 0, time / 3]))
    when "memory" then allocate(thread, labels)
    else dispatch(place)
    end
    now + time
  end

  def sample(thread, labels, start_ns, time, entry)
    state = pick(STATES)
    names = path(*{ "gc_mark" => "(GC marking)", "blocked" => pick(WAITS) }[state])
    idle = labels.empty? && upto(2) == 1
    place = { stack: stack(idle ? %w[Rack#call Thread::Queue#pop] : names),
              context: context(thread, labels, state: idle ? "blocked" : state) }
    # One thread has more time than its spans, and one less.
    add(:measurements, **place, time: time + ((thread % 3).pred * 50_000), samples: time / MS, **calls(0))
    add(:timeline, **place, start_ns:, duration_ns: time - upto(999))
    add(:entry_samples, entry:, **place, time_ns: time, exact: state == "blocked" ? 1 : 0) if entry
  end

  def calls(count) = @counts ? { calls: count } : {}

  def count(thread, labels)
    add(:measurements, stack: stack(path(pick(APP))), context: context(thread, labels), time: 0, samples: 0,
                       calls: upto(999))
  end

  def allocate(thread, labels)
    allocations = upto(500)
    kept = pick([0, upto(allocations)])
    size = 40 + upto(900)
    add(:measurements, stack: stack(path), context: context(thread, labels, class_name: pick(%w[String Hash Cart])),
                       allocations:, bytes: allocations * size, retained_objects: kept, retained_bytes: kept * size)
  end

  def dispatch(place)
    times = upto(30)
    add(:measurements, **place, invalidations: times)
    add(:invalidations, **place, cause: pick(%w[extend constant_set]), name: pick(%w[Fancy LIMIT]), times:)
    receivers = %w[Cart Hash Set IO Time Dir].sample(upto(3), random: @random)
                                             .map { { "class" => _1, "target" => "#{_1}#size", "calls" => upto(99) } }
    site(place[:context], function(pick(APP + LIBRARY)), receivers)
  end

  def site(context, function, receivers)
    name, kind = pick([%w[имя method], %w[nil? operator]])
    calls = receivers.sum { _1["calls"] }
    misses = kind == "operator" ? calls : upto(calls) / 2
    add(:sites, context:, function:, line: FUNCTIONS[function][:line] + 1, node_id: 1, name:, kind:, observable: true,
                arguments: 0, calls:, classes: receivers.size, hits: [calls - misses], receivers:,
                misses: misses.zero? ? {} : { pick(%w[polymorphism invalidation]) => misses })
  end

  def places
    details = { interval_ns: MS, polymorphic_miss_ns: 17, lookup_miss_ns: 90, definition_ns: 400 }
    processes = [0, 1].map do |id|
      { pid: 70 + id, main: id.zero?, command: "server", ruby: "3.4.0", started_at_ns: id * 90 * MS,
        duration_ns: 2500 * MS, details:, losses: {} }
    end
    threads = [0, 1].product(THREADS.each_with_index.to_a).map do |process, (name, id)|
      { process:, number: id + 1, name:, thread_count: 1 }
    end
    { processes:, threads:, contexts: @ids[:contexts].keys }
  end

  def code
    sources = APP.map { function(_1) }.map do |function|
      { function:, line: FUNCTIONS[function][:line], text: "def it\n  other.имя\n  more\nend\n" }
    end
    { functions: FUNCTIONS, frames: columns(@ids[:frames].keys), stacks: columns(@ids[:stacks].keys), sources: }
  end

  def facts
    packed = @rows.slice(:measurements, *(%i[timeline single_entries other_entries entry_samples] if @mode == "sample"))
    { **@rows.slice(:entries, :events, :sites, :invalidations), **packed.transform_values { columns(_1) } }
  end
end
