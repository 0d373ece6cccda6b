package org.jruby.internal.rbsight;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jruby.MetaClass;
import org.jruby.Ruby;
import org.jruby.RubyClass;
import org.jruby.RubyInstanceConfig;
import org.jruby.RubyModule;
import org.jruby.internal.runtime.AbstractIRMethod;
import org.jruby.internal.runtime.methods.AliasMethod;
import org.jruby.internal.runtime.methods.DynamicMethod;
import org.jruby.internal.runtime.methods.PartialDelegatingMethod;
import org.jruby.java.invokers.InstanceMethodInvoker;
import org.jruby.runtime.ThreadContext;
import org.jruby.runtime.callsite.CacheEntry;
import org.jruby.runtime.profile.MethodEnhancer;
import org.jruby.runtime.profile.ProfileCollection;
import org.jruby.runtime.profile.ProfileReporter;
import org.jruby.runtime.profile.ProfilingService;
import org.jruby.runtime.profile.ProfilingServiceLookup;

/**
 * Wraps each method as JRuby looks it up, through the interface that JRuby has for profilers.
 *
 * <p>An EventHook would not do. It hears of no call into Java and no attribute, is told of no return when an exception
 * or a break leaves a method (IRBuilder, InvocationMethodFactory), and gets nil for an ordinary class
 * (TraceEventManager).
 */
final class Hook implements ProfilingService, MethodEnhancer {
    private static final Field COLLECTION = field(ThreadContext.class, "profileCollection");
    private static final Field ALIASED = field(AliasMethod.class, "entry");
    private static final Field DELEGATED = field(PartialDelegatingMethod.class, "entry");

    private final Recording recording;
    private final Ruby runtime;
    private final RubyModule javaProxy;

    Hook(Recording recording) {
        this.recording = recording;
        runtime = recording.runtime;
        javaProxy = runtime.getJavaSupport().getJavaProxyClass();
    }

    /** Does what --profile.service does at boot. All that can fail comes before the first change. */
    void install(Shadow main) throws ReflectiveOperationException {
        Field lookups = field(Ruby.class, "profilingServiceLookup");
        Field factories = field(RubyModule.class, "cacheEntryFactory");
        Constructor<?> newFactory = Class.forName(RubyModule.class.getName() + "$ProfilingCacheEntryFactory")
                .getConstructor(Ruby.class, factories.getType());
        newFactory.setAccessible(true);
        ProfilingServiceLookup lookup = new ProfilingServiceLookup(runtime);
        field(ProfilingServiceLookup.class, "service").set(lookup, this);

        attach(runtime.getCurrentContext(), main);
        lookups.set(runtime, lookup);
        runtime.getInstanceConfig().setProfilingMode(RubyInstanceConfig.ProfilingMode.API);

        Set<RubyModule> modules = allModules();
        for (RubyModule module : modules) factories.set(module, newFactory.newInstance(runtime, factories.get(module)));
        for (RubyModule module : modules) module.invalidateCacheDescendants();
    }

    /** JRuby 10 lists only true modules, so classes, singletons and the wrappers of mixins are found from those. */
    private Set<RubyModule> allModules() {
        Set<RubyModule> found = Collections.newSetFromMap(new IdentityHashMap<>());
        List<RubyModule> waiting = new ArrayList<>(List.of(runtime.getTopSelf().getMetaClass()));
        runtime.eachModule(waiting::add);
        while (!waiting.isEmpty()) {
            RubyModule module = waiting.remove(waiting.size() - 1);
            if (module == null || !found.add(module)) continue;

            Collections.addAll(waiting, module.getMetaClass(), module.getSuperClass(), module.getMethodLocation());
            if (module instanceof RubyClass) waiting.addAll(((RubyClass) module).subclasses(false));
        }
        return found;
    }

    static Shadow attach(ThreadContext context, Shadow shadow) {
        try {
            COLLECTION.set(context, shadow);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
        return shadow;
    }

    @Override
    public DynamicMethod enhance(String id, DynamicMethod method) {
        if (method instanceof AliasMethod) return wrapInside(ALIASED, method);
        if (method instanceof PartialDelegatingMethod) return wrapInside(DELEGATED, method);
        if (method instanceof TracedMethod || mustStayBare(id, method)) return method;
        if (id.equals("_exec_internal")) return new TracedExec(recording, id, method);
        if (!recording.coreCalls && Functions.isCore(method) && !Functions.switchesFibers(method)) return method;
        if (TracedOperator.isOne(id, method)) return new TracedOperator(recording, id, method);

        return method instanceof InstanceMethodInvoker ? new TracedJavaMethod(recording, id, method)
                : new TracedMethod(recording, id, method);
    }

    /** An alias or a change of visibility holds the method that it calls, which is bare if it was made at boot. */
    private DynamicMethod wrapInside(Field entries, DynamicMethod holder) {
        try {
            CacheEntry entry = (CacheEntry) entries.get(holder);
            DynamicMethod wrapped = enhance(holder.getName(), entry.method);
            if (wrapped != entry.method) entries.set(holder, new CacheEntry(wrapped, entry.sourceModule, entry.token));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
        return holder;
    }

    /** JRuby knows these by identity or by class, and would act otherwise on a wrapper. */
    private boolean mustStayBare(String id, DynamicMethod method) {
        if (method.isUndefined() || method.isRefined() || method.getImplementationClass() == null) return true;
        if (method == runtime.getRespondToMethod() || method == runtime.getRespondToMissingMethod()
                || method == runtime.getDefaultMethodMissing()) {
            return true;
        }
        if (!(method instanceof AbstractIRMethod) || !(id.equals("initialize") || id.equals("new"))) return false;

        // The constructor of a Ruby subclass of a Java class: see ConcreteJavaProxy and JavaProxyClass.
        RubyModule owner = Functions.ownerOf(method);
        Object subject = owner instanceof MetaClass ? ((MetaClass) owner).getAttached() : owner;
        return subject instanceof RubyModule && ((RubyModule) subject).hasModuleInHierarchy(javaProxy);
    }

    @Override
    public MethodEnhancer newMethodEnhancer(Ruby unused) {
        return this;
    }

    @Override
    public ProfileCollection newProfileCollection(ThreadContext context) {
        return recording.shadowOf(context);
    }

    @Override
    public ProfileReporter newProfileReporter(ThreadContext context) {
        return collection -> { };
    }

    @Override
    public void addProfiledMethod(String name, DynamicMethod method) {
    }

    static Field field(Class<?> owner, String name) {
        try {
            Field field = owner.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException e) {
            throw new IllegalStateException("this JRuby has no " + owner.getSimpleName() + "." + name, e);
        }
    }
}
