// A glow where the surface turns away from the viewer.
uniform vec3 glow = vec3(0.3, 0.8, 1.0); // color
uniform float tightness = 2.5;           // range(0.5, 10)

vec4 MyFrag()
{
  float away = 1.0 - clamp(dot(MyViewNormal, MyEye()), 0.0, 1.0);
  return MyLit(MySurface() * MyColor) + vec4(glow * pow(away, tightness), 0.0);
}
