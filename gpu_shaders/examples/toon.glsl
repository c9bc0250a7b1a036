// Flat bands of light, with an inked edge.
uniform int bands = 3;                   // range(2, 8)
uniform float ink = 0.3;                 // range(0, 0.8)
uniform vec3 sun = vec3(-0.4, 0.7, 0.6); // range(-1, 1)

vec4 MyFrag()
{
  float light = dot(MyViewNormal, normalize(sun)) * 0.5 + 0.5;
  float band = ceil(light * light * float(bands)) / float(bands);
  float inside = step(ink, dot(MyViewNormal, MyEye()));
  vec4 color = MySurface() * MyColor;
  return vec4(color.rgb * band * inside, color.a);
}
